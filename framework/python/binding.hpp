// What the parts of the module ssvm._core share. ssvm/_core.pyi describes it for Python.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <algorithm>

#include "data/dataset.hpp"
#include "python/forms.hpp"
#include "readers/schema.hpp"
#include "scoring/vector.hpp"
#include "support/parallel.hpp"

namespace ssvm::python {

namespace py = pybind11;

/// Converts, and so copies, only an array of another type or order.
template <class T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast>;

template <class T>
std::span<const T> span_of(const Array<T>& array) {
  return {array.data(), static_cast<std::size_t>(array.size())};
}

/// A new array, not yet filled. It is given its strides, since pybind11 before 2.12 misreads NumPy 2's item sizes.
template <class T>
Array<T> new_array(const std::vector<std::size_t>& shape) {
  std::vector<std::size_t> strides(shape.size(), sizeof(T));
  for (std::size_t axis = shape.size(); axis > 1; --axis) strides[axis - 2] = strides[axis - 1] * shape[axis - 1];
  return Array<T>(shape, strides);
}

template <class Range>
auto array_of(const Range& values) {
  auto array = new_array<std::ranges::range_value_t<Range>>({std::size(values)});
  std::ranges::copy(values, array.mutable_data());
  return array;
}

inline Array<double> array_of(const double* values, std::size_t rows, std::size_t columns, std::size_t stride) {
  Array<double> array = new_array<double>({rows, columns});
  double* const copy = array.mutable_data();
  for (std::size_t r = 0; r < rows; ++r) std::copy_n(values + r * stride, columns, copy + r * columns);
  return array;
}

inline Array<double> array_of(const Matrix& matrix) {
  return array_of(matrix.values.data(), matrix.rows, matrix.columns, matrix.stride());
}

struct LentRows {
  Rows rows;
  py::object lender = py::none();
  std::shared_ptr<const FeatureNames> names = {};
};

/// A row for each position of each example, from a dict or a list of attributes. `rules` is as in Schema.
LentRows rows_of_attributes(const py::iterable& examples, int rules);

class Frame;

/// Examples as Python has given them, with the arrays that they borrow.
struct Data {
  /// Makes their features by the code that reads a file of the like. To predict, it uses them up.
  Dataset read(Schema& schema, Purpose purpose);

  std::shared_ptr<Dataset> examples;
  py::object lender;
  Form form = Form::matrix;
  std::shared_ptr<const Frame> frame = {};
  std::string label_name = "label";
  /// Whether a number may be missing. Reading a frame for training sets it, if one is.
  bool has_gaps = false;
  bool allows_mismatch = false;
  /// The user's own object for each example, for an oracle of items.
  py::list objects = py::list();
};

void define_data(py::module_& module);
void define_plugins(py::module_& module);
void define_models(py::module_& module);
void define_networks(py::module_& module);

}  // namespace ssvm::python
