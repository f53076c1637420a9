"""Print the arguments that the schedule and the overlay gave this run."""

import os

print(f"Report for {os.environ['TASK_SITE']} on {os.environ['TASK_DAY']}")
