"""A preset that switches on every module of the suite."""

_MODULES = "browser buddy guard recovery safety sched tasks truncator usage workflow"

defaults = dict.fromkeys(_MODULES.split(), True)
