#pragma once

#include <numeric>

#include "python/binding.hpp"

namespace ssvm::python {

/// One example's array, which can be read without the interpreter's lock.
template <class T>
struct Slice {
  explicit operator bool() const { return data != nullptr; }
  std::size_t size() const { return std::reduce(shape.begin(), shape.end(), std::size_t{1}, std::multiplies()); }

  T* data = nullptr;
  std::vector<std::size_t> shape = {};
};

/// An array for each example: the items of a list, or the slices along an array's first axis. A single one serves all
/// examples, and None gives null slices.
template <class T>
class PerExample {
 public:
  explicit PerExample(const py::object& given) : is_list_(py::isinstance<py::list>(given)) {
    if (is_list_) {
      arrays_ = given.cast<std::vector<Array<T>>>();
    } else if (!given.is_none()) {
      arrays_.emplace_back(given);
    }
  }

  std::size_t size() const { return is_list_ ? arrays_.size() : arrays_.at(0).shape(0); }

  Slice<T> operator[](std::size_t example) const {
    if (arrays_.empty()) return {};
    const std::size_t index = size() == 1 ? 0 : example;
    const Array<T>& array = arrays_.at(is_list_ ? index : 0);
    Slice<T> slice{const_cast<T*>(array.data()), {array.shape() + (is_list_ ? 0 : 1), array.shape() + array.ndim()}};
    if (!is_list_) slice.data += index * slice.size();
    return slice;
  }

  /// Of the same form and shapes, with an array of its own for each of so many examples.
  py::object zeros(std::size_t examples) const {
    if (arrays_.empty()) return py::none();
    if (!is_list_) {
      std::vector<std::size_t> shape(arrays_[0].shape(), arrays_[0].shape() + arrays_[0].ndim());
      shape[0] = examples;
      return zeros_of(shape);
    }
    py::list arrays;
    for (std::size_t e = 0; e < examples; ++e) arrays.append(zeros_of((*this)[e].shape));
    return arrays;
  }

 private:
  static Array<T> zeros_of(const std::vector<std::size_t>& shape) {
    Array<T> array = new_array<T>(shape);
    std::fill_n(array.mutable_data(), array.size(), 0);
    return array;
  }

  bool is_list_;
  std::vector<Array<T>> arrays_;
};

}  // namespace ssvm::python
