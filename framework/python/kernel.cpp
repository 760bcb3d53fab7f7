// A Python function of two matrices as a kernel. It is called once for each tile.
#include <fmt/ranges.h>

#include "python/plugins.hpp"
#include "support/error.hpp"

namespace ssvm::python {
namespace {

Array<double> dense_block(std::span<const RowView> rows, std::size_t width) {
  Array<double> block = new_array<double>({rows.size(), width});
  double* const values = block.mutable_data();
  std::fill_n(values, rows.size() * width, 0);
  for (std::size_t r = 0; r < rows.size(); ++r) {
    for (std::size_t k = 0; k < rows[r].size; ++k) values[r * width + rows[r].column[k]] = rows[r].value[k];
  }
  return block;
}

py::object sparse_block(std::span<const RowView> rows, std::size_t width, const std::string& type) {
  SparseRows copy;
  for (const RowView row : rows) copy.append(row);
  const py::tuple arrays = py::make_tuple(array_of(copy.value), array_of(copy.column), array_of(copy.start));
  return py::module_::import("scipy.sparse").attr(type.c_str())(arrays, py::make_tuple(rows.size(), width));
}

struct KernelCallee {
  static int open(const ssvm_settings* settings, const ssvm_fitted* /*fitted*/, void** self, ssvm_error* /*error*/) {
    *self = settings->user;
    return 0;
  }

  static void close(void* /*self*/) {}

  static int fill(const void* self, const ssvm_tile* tile, ssvm_error* error) {
    const auto& callee = *static_cast<const KernelCallee*>(self);
    return callee.plugins.enter(error, [&] { callee.call(*tile); });
  }

  void call(const ssvm_tile& tile) const {
    py::object result = function(block_of({tile.queries, tile.query_count}, tile.width),
                                 block_of({tile.rows, tile.row_count}, tile.width));
    if (py::hasattr(result, "toarray")) result = result.attr("toarray")();
    const Array<double> values(result);
    const std::vector<std::size_t> shape(values.shape(), values.shape() + values.ndim());
    if (shape != std::vector{tile.query_count, tile.row_count})
      fail("it returned the shape ({}), not ({}, {}), which has a value for each pair of examples",
           fmt::join(shape, ", "), tile.query_count, tile.row_count);
    if (!std::ranges::all_of(span_of(values), [](double value) { return std::isfinite(value); }))
      fail("it returned NaN or infinity");
    for (std::size_t q = 0; q < tile.query_count; ++q)
      std::copy_n(values.data() + q * tile.row_count, tile.row_count, tile.values[q]);
  }

  py::object block_of(std::span<const RowView> rows, std::size_t width) const {
    if (!sparse_type.empty()) return sparse_block(rows, width, sparse_type);
    return dense_block(rows, width);
  }

  Plugins& plugins;
  py::object function;
  std::string sparse_type;
};

}  // namespace

void add_kernel(Plugins& plugins, py::object function, const std::string& sparse_type) {
  const auto callee = std::make_shared<KernelCallee>(KernelCallee{plugins, std::move(function), sparse_type});
  const ssvm_kernel table{.size = sizeof(ssvm_kernel),
                          .open = KernelCallee::open,
                          .close = KernelCallee::close,
                          .fill = KernelCallee::fill,
                          .user = callee.get()};
  plugins.add(callee, {.name = python_plugin}, &table);
}

}  // namespace ssvm::python
