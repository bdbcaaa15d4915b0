"""The confounder corrections. `registry` lists them and `fitting` runs one."""
