"""Screenshots with numbered boxes, and the images in a request to a model. No Qt."""
