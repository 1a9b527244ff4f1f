"""The block formats in which graphics cards hold textures, and mip levels."""
