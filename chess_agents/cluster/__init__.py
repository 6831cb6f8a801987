"""Games and analysis on Dask workers. The coordinator alone has the database and the budget."""
