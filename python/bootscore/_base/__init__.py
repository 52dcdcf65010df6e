"""What every step uses: types, records, storage, limits and warnings."""
