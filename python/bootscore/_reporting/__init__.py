"""Report: findings get their labels, their reasons and their warnings."""
