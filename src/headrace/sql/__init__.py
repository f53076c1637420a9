"""SQL actions: translation, which is pure, and the engines, which are imported only when one runs."""
