"""The local cluster and the image builds behind `headrace dev`."""
