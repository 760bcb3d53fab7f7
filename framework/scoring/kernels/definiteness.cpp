#include "scoring/kernels/definiteness.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <limits>
#include <numeric>

#include "scoring/kernels/kernel_basis.hpp"
#include "support/error.hpp"

namespace ssvm {
namespace {

/// Whether the block of the first `size` rows and columns has a Cholesky factor.
bool is_positive_definite(const Matrix& matrix, std::size_t size) {
  const auto order = static_cast<Eigen::Index>(size);
  const Eigen::OuterStride<> stride(static_cast<Eigen::Index>(matrix.stride()));
  const Eigen::Map<const Eigen::MatrixXd, Eigen::Unaligned, Eigen::OuterStride<>> block(matrix.values.data(), order,
                                                                                        order, stride);
  return Eigen::LLT<Eigen::MatrixXd>(block).info() == Eigen::Success;
}

}  // namespace

std::optional<std::pair<std::size_t, std::size_t>> first_asymmetry(const Matrix& matrix,
                                                                   std::span<const double> roundings) {
  for (std::size_t i = 0; i < matrix.rows; ++i) {
    for (std::size_t j = 0; j <= i; ++j) {
      if (!(std::abs(matrix(i, j) - matrix(j, i)) <= 2 * std::sqrt(roundings[i]) * std::sqrt(roundings[j])))
        return std::pair(i, j);
    }
  }
  return std::nullopt;
}

std::optional<std::size_t> first_indefinite_row(Matrix matrix, std::span<const double> shifts) {
  const std::size_t n = matrix.rows;
  for (std::size_t i = 0; i < n; ++i) {
    const double own_rounding = static_cast<double>(n) * std::numeric_limits<double>::epsilon() * matrix(i, i);
    matrix(i, i) += std::max({shifts[i], own_rounding, std::numeric_limits<double>::min()});
  }
  if (is_positive_definite(matrix, n)) return std::nullopt;
  std::vector<std::size_t> rows(n);
  std::iota(rows.begin(), rows.end(), 0);
  return *std::ranges::partition_point(rows.begin(), rows.end() - 1,
                                       [&](std::size_t last) { return is_positive_definite(matrix, last + 1); });
}

SampledKernel::SampledKernel(const Kernel& kernel, const Rows& rows, std::size_t most, Random& random)
    : chosen_(rows.count()) {
  std::iota(chosen_.begin(), chosen_.end(), 0);
  random.shuffle(chosen_);
  chosen_.resize(std::min(chosen_.size(), most));
  std::ranges::sort(chosen_);
  std::vector<RowView> views(chosen_.size());
  std::ranges::transform(chosen_, views.begin(), [&](std::size_t r) { return rows[r]; });
  values_ = KernelBasis(kernel, views, rows.width()).values(views);

  // A function in Python may well compute in single precision.
  const bool are_floats =
      std::ranges::all_of(values_.values, [](double value) { return static_cast<float>(value) == value; });
  const double precision = are_floats ? 5e-7 : 1e-11;
  for (std::size_t i = 0; i < size(); ++i) roundings_.push_back(precision * std::abs(values_(i, i)));
}

std::optional<std::string> SampledKernel::asymmetry() const {
  const auto place = first_asymmetry(values_, roundings_);
  if (!place) return std::nullopt;
  const auto [i, j] = *place;
  if (!std::isfinite(values_(i, j)))
    return fmt::format("its value for the rows {} and {} is {}", chosen_[i], chosen_[j], values_(i, j));
  return fmt::format("it is not symmetric: its value for the rows {0} and {1} is {2}, and for {1} and {0} it is {3}",
                     chosen_[i], chosen_[j], values_(i, j), values_(j, i));
}

std::optional<std::string> SampledKernel::indefiniteness() const {
  // Independent rounding errors move an eigenvalue by about √n of them.
  std::vector<double> shifts = roundings_;
  for (double& shift : shifts) shift *= std::sqrt(size());
  const auto row = first_indefinite_row(values_, shifts);
  if (!row) return std::nullopt;
  return fmt::format(
      "it is not positive semi-definite: its matrix on {} of the training rows, up to row {}, has a negative "
      "eigenvalue",
      *row + 1, chosen_[*row]);
}

}  // namespace ssvm
