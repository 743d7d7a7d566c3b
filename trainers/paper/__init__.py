"""The parts of `reproduce`: the paper's experiments, their records, tables and figures."""
