# JSEEGraph's "w/o ent&rel" ablation. The preset has the values that jseegraph.yaml spells out.
preset: paper
events_only: true
