#pragma once

#include <gtest/gtest.h>
#include <functional>
#include <initializer_list>
#include <string_view>

namespace plesio::test {

/// Succeeds if `call` throws a plesio::Error whose message holds each of `parts`.
testing::AssertionResult fails_with(const std::function<void()>& call,
                                    std::initializer_list<std::string_view> parts);

}  // namespace plesio::test
