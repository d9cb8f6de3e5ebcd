"""A reader for each kind of file: videos, folders of pictures, TIFF stacks and chapters."""
