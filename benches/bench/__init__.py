"""Benchmarks that drive real servers over loopback. benches/run starts them."""
