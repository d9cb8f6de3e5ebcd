"""What every layer shares: errors, times, boxes, labels, clips and whole-or-nothing files."""
