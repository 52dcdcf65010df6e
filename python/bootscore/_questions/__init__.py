"""What each verb asks: its plan, its inference and its report."""
