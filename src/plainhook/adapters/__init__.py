"""One adapter for each agent host. They translate, and decide nothing."""
