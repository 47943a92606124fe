plesio_add_example(knn_and_ball_query knn_and_ball_query.cpp)
plesio_add_example(moving_points moving_points.cpp)

# It borrows the program's file reader, in a file that needs no Kokkos.
add_library(example_scan OBJECT scan.cpp)
plesio_configure(example_scan)
plesio_add_example(interpolate interpolate.cpp)
target_link_libraries(example_interpolate PRIVATE example_scan plesio_io)
if(EXISTS "$ENV{PLESIO_DATA_DIR}/scans/bun_zipper.ply")
  add_test(NAME example.interpolate_scan
           COMMAND example_interpolate "$ENV{PLESIO_DATA_DIR}/scans/bun_zipper.ply")
endif()
