"""Rules about StatefulSets and their claims."""
