"""A warm Spark application: one pod that holds a driver, and workers whose actions use it by Spark Connect.

`host` is the pod's first process. It keeps the `application` and the `workers`, and opens and closes
`sessions` on request. `attempt` is an action's side of that.
"""
