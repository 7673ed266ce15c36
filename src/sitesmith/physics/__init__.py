"""Feature tables from physics: duplexes, their dynamics and geometry, and the energies of probes around them."""
