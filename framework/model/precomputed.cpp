#include "model/precomputed.hpp"

#include <algorithm>
#include <ssvm/labels.hpp>

#include "scoring/kernels/definiteness.hpp"
#include "scoring/kernels/kernel_block.hpp"

namespace ssvm {
namespace {

/// The relative error of a value that was written with six digits.
constexpr double text_rounding = 5e-6;
/// No rounding excuses a negative eigenvalue beyond this share of the points' variance.
constexpr double most_distortion = 0.05;

std::string where(const Dataset& data, std::size_t line) {
  return fmt::format("{}:{}", data.source, data.line_numbers[line]);
}

/// The kernel values between the training lines.
Matrix dense_matrix(const Dataset& data) {
  const Rows& rows = data.rows;
  std::vector<std::size_t> own_columns;
  for (std::size_t line = 0; line < data.lines(); ++line) {
    const std::optional<std::size_t> column = own_kernel_column(rows, line);
    if (!column) {
      refuse("{}: the serial number, feature 0, is not that of a column; a precomputed kernel counts them from 1 to {}",
             where(data, line), rows.ids().back());
    }
    own_columns.push_back(*column);
  }
  Matrix matrix(data.lines(), data.lines());
  std::vector<double> by_column;
  for (std::size_t i = 0; i < matrix.rows; ++i) {
    const RowView row = rows[i];
    by_column.assign(rows.width(), 0);
    for (std::size_t k = 0; k < row.size; ++k) by_column[row.column[k]] = row.value[k];
    for (std::size_t j = 0; j < matrix.columns; ++j) matrix(i, j) = by_column[own_columns[j]];
  }
  return matrix;
}

/// Of the points in the kernel's space. Adding a constant to the kernel does not change it.
double variance_of(const Matrix& kernel) {
  double squared_distances = 0;
  for (std::size_t i = 0; i < kernel.rows; ++i) {
    for (std::size_t j = 0; j < i; ++j)
      squared_distances += (kernel(i, i) - kernel(i, j)) + (kernel(j, j) - kernel(j, i));
  }
  return std::max(squared_distances, 0.0) / std::pow(kernel.rows, 2);
}

/// The relative error of the values, judged by the digits of the first row. Up to nine may come from a float.
double precision_of(const Matrix& kernel) {
  constexpr int float_digits = 9;
  constexpr int double_digits = 15;
  int digits = float_digits;
  for (const double value : std::span(kernel.values).first(kernel.columns)) {
    if (static_cast<float>(value) == value) continue;
    while (digits < double_digits && to_number(fmt::format("{:.{}g}", value, digits)) != value) ++digits;
  }
  return digits == float_digits ? text_rounding : 5 * std::pow(10.0, -digits);
}

/// How far rounding may have moved the entries of each row. Six digits of a large constant would excuse any matrix,
/// so they count from the points' variance, unless the file itself has no more.
std::vector<double> roundings_of(const Matrix& kernel, double variance) {
  const double precision = precision_of(kernel);
  std::vector<double> roundings(kernel.rows);
  for (std::size_t i = 0; i < kernel.rows; ++i) {
    const double size = std::abs(kernel(i, i));
    roundings[i] = std::max(text_rounding * std::min(size, variance), precision * size);
  }
  return roundings;
}

void require_valid_kernel(const Dataset& data) {
  Matrix matrix = dense_matrix(data);
  const std::size_t n = matrix.rows;
  const double variance = variance_of(matrix);
  const std::vector<double> roundings = roundings_of(matrix, variance);
  if (const auto place = first_asymmetry(matrix, roundings)) {
    const auto [i, j] = *place;
    refuse("{}: the precomputed kernel is not symmetric: entry ({}, {}) is {}, and entry ({}, {}) is {}",
           where(data, i), i + 1, j + 1, matrix(i, j), j + 1, i + 1, matrix(j, i));
  }
  // Independent rounding errors move an eigenvalue by about √n of them.
  std::vector<double> shifts = roundings;
  for (double& shift : shifts) shift = std::min(shift * std::sqrt(n), most_distortion * variance);
  const std::optional<std::size_t> row = first_indefinite_row(std::move(matrix), shifts);
  if (!row) return;
  refuse(
      "{}: the precomputed kernel is not positive semi-definite, which would void the proof: the block of its first "
      "{} rows has a negative eigenvalue. If the values are nearly equal, write them with more digits",
      where(data, *row), *row + 1);
}

}  // namespace

void require_kernel_columns(const Dataset& data, std::size_t n) {
  const std::uint64_t last = data.rows.ids().empty() ? 0 : data.rows.ids().back();
  if (last != n) {
    refuse("{}: a precomputed kernel needs a column for each of the {} training lines, and this file's last is {}",
           data.where(0), n, last);
  }
}

Rows kernel_rows_of(const ExampleRows& rows, const Subset& examples) {
  std::vector<std::uint64_t> ids = rows.rows.ids();
  const bool needs_serials = ids.front() != 0;
  if (needs_serials) ids.insert(ids.begin(), 0);
  SparseRows result;
  for (const std::size_t e : examples) {
    for (std::size_t r = rows.start[e]; r < rows.start[e + 1]; ++r) {
      if (needs_serials) result.add(0, static_cast<double>(rows.rows.ids()[r]));
      const RowView row = rows.rows[r];
      for (std::size_t k = 0; k < row.size; ++k) result.add(row.column[k] + (needs_serials ? 1 : 0), row.value[k]);
      result.end_row();
    }
  }
  return {std::move(result), std::move(ids)};
}

void require_kernel_matrices(const Task& task) {
  const Dataset& train = task.train().data();
  if (task.features().features().rows != nullptr) {
    refuse("{}: {} makes its own rows, so it cannot take a precomputed kernel", train.source,
           task.features().plugin().title());
  }
  const std::vector<std::uint64_t>& ids = train.rows.ids();
  const bool has_serials = !ids.empty() && ids.front() == 0;
  for (const auto& entry : task.splits()) {
    require_kernel_columns(entry.second->data(), has_serials ? ids.back() : train.lines());
  }
  if (!has_serials && ids.size() != train.lines()) {
    refuse("{}: the precomputed kernel lacks some of the columns 1 to {}", train.where(0), train.lines());
  }
  require_valid_kernel(train);
}

}  // namespace ssvm
