plesio_add_example(flat_search flat_search.cpp)
