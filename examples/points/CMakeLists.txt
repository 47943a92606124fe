plesio_add_example(knn_and_ball_query knn_and_ball_query.cpp)
plesio_add_example(moving_points moving_points.cpp)

add_library(example_scan OBJECT scan.cpp)
target_compile_features(example_scan PRIVATE cxx_std_20)
plesio_add_example(interpolate interpolate.cpp)
target_link_libraries(example_interpolate PRIVATE example_scan)
if(EXISTS "$ENV{PLESIO_DATA_DIR}/scans/bun_zipper.ply")
  add_test(NAME example.interpolate_scan
           COMMAND example_interpolate "$ENV{PLESIO_DATA_DIR}/scans/bun_zipper.ply")
endif()
