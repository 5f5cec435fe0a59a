"""Importing this registers every kind of model with `AutoConfig`, `AutoModel` and `AutoProcessor`."""

from transformers import AutoConfig, AutoModel, AutoProcessor

from eventive.modeling.families import FAMILIES

for _name, _family in FAMILIES.items():
    AutoConfig.register(_name, _family.config, exist_ok=True)
    AutoModel.register(_family.config, _family.model, exist_ok=True)
    AutoProcessor.register(_family.config, _family.processor, exist_ok=True)
