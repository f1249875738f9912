"""A preset under which no non-ASCII character that the model introduces reaches a file."""

project_options = ()

defaults = {
    "recommended": True,
    "asciiOnly": True,
}
