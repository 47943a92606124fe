# Needs neither Kokkos nor Plesio, so it never goes through nvcc.
add_library(plesio_io STATIC
  binary.cpp
  colored_ply.cpp
  column_choice.cpp
  column_names.cpp
  earlier_result.cpp
  encoding.cpp
  false_points.cpp
  file.cpp
  fvecs.cpp
  mesh_file.cpp
  npy.cpp
  npy_header.cpp
  numbers.cpp
  other_formats.cpp
  ply.cpp
  ply_header.cpp
  point_file.cpp
  strings.cpp
  table_file.cpp
  text_columns.cpp
  text_coordinates.cpp
  text_fields.cpp
  text_layout.cpp
  text_sample.cpp
  xyz.cpp
  xyz_header.cpp)
plesio_configure(plesio_io)
find_package(Iconv REQUIRED)
target_link_libraries(plesio_io PRIVATE Iconv::Iconv)
target_include_directories(plesio_io PUBLIC ${PROJECT_SOURCE_DIR}/src)
