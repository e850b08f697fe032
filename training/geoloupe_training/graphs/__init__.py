"""Writes the ONNX graphs of the nets that geoloupe downloads. The graphs hold no weights."""
