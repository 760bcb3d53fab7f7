#include "model/class_kernels.hpp"

#include "scoring/kernels/kernel_block.hpp"

namespace ssvm {
namespace {

Subset one_after_another(const std::vector<Subset>& members) {
  Subset all;
  for (const Subset& own : members) all.insert(all.end(), own.begin(), own.end());
  return all;
}

}  // namespace

ClassKernels::ClassKernels(const Kernel& kernel, const ExampleRows& rows, const std::vector<Subset>& members,
                           std::size_t most_bytes)
    : sources_(as_support_vectors(kernel, rows, one_after_another(members), units_)),
      basis_(kernel, views_of(rows, one_after_another(members)), rows.width()),
      diagonal_(kernel.diagonal(sources_, views_of(rows, one_after_another(members)), rows.width())) {
  for (const Subset& own : members) start_.push_back(start_.back() + own.size());
  if (sources_.size() * basis_.length() * sizeof(double) <= most_bytes) whole_ = basis_.values(sources_);
}

KernelRows ClassKernels::of(const Subset& classes) const {
  std::vector<std::uint32_t> places;
  std::vector<double> diagonal;
  for (const std::size_t c : classes) {
    for (std::size_t place = start_[c]; place < start_[c + 1]; ++place) {
      places.push_back(place);
      diagonal.push_back(diagonal_[place]);
    }
  }
  const std::size_t length = KernelBasis::length_for(places.size());
  if (whole_.rows == 0) {
    auto compute = [this, places, basis = KernelBasis(basis_, places)](std::size_t i, double* values) {
      basis.values(sources_[places[i]], values);
    };
    return {std::move(diagonal), length, std::move(compute)};
  }
  const auto copy = [this, places, classes](std::size_t i, double* values) {
    const double* const row = &whole_.values[places[i] * whole_.stride()];
    for (const std::size_t c : classes) values = std::copy(row + start_[c], row + start_[c + 1], values);
  };
  return {std::move(diagonal), length, copy};
}

}  // namespace ssvm
