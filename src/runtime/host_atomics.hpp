#pragma once

#include <atomic>
#include <thread>

namespace plesio::detail {

/// See Device. Kokkos's own may not be atomic if it was built without threads.
struct HostAtomics {
  template <class T>
  static T add(T* target, T value) {
    return std::atomic_ref(*target).fetch_add(value, std::memory_order_relaxed);
  }

  template <class T>
  static T bit_or(T* target, T value) {
    return std::atomic_ref(*target).fetch_or(value, std::memory_order_relaxed);
  }

  template <class T>
  static T min(T* target, T value) {
    return replace_while(target, value, [&](T held) { return value < held; });
  }

  template <class T>
  static T max(T* target, T value) {
    return replace_while(target, value, [&](T held) { return held < value; });
  }

  template <class T>
  static T load(T* source) {
    return std::atomic_ref(*source).load(std::memory_order_relaxed);
  }

  template <class T>
  static void store(T* target, T value) {
    std::atomic_ref(*target).store(value, std::memory_order_relaxed);
  }

  template <class T>
  static T peek(T* source) {
    return load(source);
  }

  template <class T>
  static void poke(T* target, T value) {
    store(target, value);
  }

  template <class T>
  static T compare_exchange(T* target, T expected, T value) {
    std::atomic_ref(*target).compare_exchange_strong(expected, value, std::memory_order_relaxed);
    return expected;
  }

  static void fence() { std::atomic_thread_fence(std::memory_order_acq_rel); }
  static void pause() { std::this_thread::yield(); }

 private:
  template <class T, class Test>
  static T replace_while(T* target, T value, const Test& is_better) {
    const std::atomic_ref place(*target);
    T held = place.load(std::memory_order_relaxed);
    while (is_better(held) &&
           !place.compare_exchange_weak(held, value, std::memory_order_relaxed)) {
    }
    return held;
  }
};

}  // namespace plesio::detail
