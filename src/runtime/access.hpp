#pragma once

#include <plesio/options.hpp>

namespace plesio::detail {

struct Access {
  static double value(const Radius& radius) { return radius.value_; }
  static const Array& per_query(const Radius& radius) { return radius.per_query_; }
  static Array& per_query(Radius& radius) { return radius.per_query_; }
  static bool is_squared(const Radius& radius) { return radius.is_squared_; }
  static bool& is_squared(Radius& radius) { return radius.is_squared_; }

  template <class Results>
  static auto& storage(Results& results) {
    return results.storage_;
  }
};

}  // namespace plesio::detail
