"""The `headrace` command. Commands import the cluster libraries only when they run."""
