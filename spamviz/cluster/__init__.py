"""The main job on a Dask cluster: files in, and Parquet parts out, with no dump held in one place."""
