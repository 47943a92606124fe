target_sources(plesio PRIVATE capabilities.cpp clusters.cpp edges.cpp files.cpp flat.cpp ivf.cpp
                              ivf_flat.cpp pairs.cpp points.cpp sampling.cpp shapes.cpp)
