"""Where bytes come from. `protocol` says what a connector declares, and `registry` lists them."""
