# Needs neither Kokkos nor Plesio, so it never goes through nvcc.
add_library(plesio_io STATIC
  binary.cpp
  column_names.cpp
  encoding.cpp
  file.cpp
  npy.cpp
  npy_header.cpp
  numbers.cpp
  ply.cpp
  ply_header.cpp
  point_file.cpp
  strings.cpp
  table_file.cpp
  text_columns.cpp
  text_fields.cpp
  text_layout.cpp)
target_compile_features(plesio_io PUBLIC cxx_std_20)
target_include_directories(plesio_io PUBLIC ${PROJECT_SOURCE_DIR}/src)
set_target_properties(plesio_io PROPERTIES POSITION_INDEPENDENT_CODE ON)
