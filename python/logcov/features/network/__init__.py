"""The optional block of a pretrained image model. Only `encoder.py` imports torch."""
