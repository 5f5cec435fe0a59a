# The JSEEGraph model that finds the triggers for METOR's main setting.
preset: default
