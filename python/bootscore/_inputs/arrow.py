"""Arrow's dictionaries, whose order narwhals and pandas' Arrow-backed series do not show."""

from typing import Any

import numpy as np
import pandas as pd


def through_pandas(source: Any) -> Any:
    """A dictionary as a categorical, and pandas' periods as such; anything else as it is."""
    if isinstance(source, pd.Series) and isinstance(source.dtype, pd.ArrowDtype):
        array = source.array.__arrow_array__()
    elif hasattr(source, "to_native") and source.implementation.is_pyarrow():
        array = source.to_native()
    else:
        return source
    if hasattr(array.type, "ordered") and len(array):
        return pd.Series(_categorical(array))
    is_pandas = getattr(array.type, "extension_name", "").startswith("pandas.")
    return array.to_pandas() if is_pandas else source


def as_ordered(array: Any) -> Any:
    """For an SQL enum, whose dictionary is in its order but does not say so."""
    import pyarrow as pa

    return array.cast(pa.dictionary(array.type.index_type, array.type.value_type, ordered=True))


def _categorical(array: Any) -> pd.Categorical:
    """Each chunk has its own dictionary. They have an order if the longest holds all of theirs."""
    dictionaries = [pd.Index(chunk.dictionary.to_pandas()) for chunk in array.chunks]
    longest = max(dictionaries, key=len)
    categories = longest.append(dictionaries).dropna().unique()
    is_ordered, codes = array.type.ordered and categories.isin(longest).all(), []
    for chunk, dictionary in zip(array.chunks, dictionaries):
        places = categories.get_indexer(dictionary)
        is_ordered = is_ordered and (np.diff(places[places >= 0]) > 0).all()
        codes.append(np.append(places, -1)[chunk.indices.cast("int64").fill_null(-1).to_numpy()])
    return pd.Categorical.from_codes(np.concatenate(codes), categories, bool(is_ordered))
