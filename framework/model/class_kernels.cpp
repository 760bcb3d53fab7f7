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
      basis_(kernel, views_of(rows, one_after_another(members)), rows.width()) {
  for (const Subset& own : members) start_.push_back(start_.back() + own.size());
  if (sources_.size() * basis_.length() * sizeof(double) <= most_bytes) whole_ = basis_.values(sources_);
}

Matrix ClassKernels::of(const Subset& classes) const {
  std::vector<std::uint32_t> places;
  for (const std::size_t c : classes) {
    for (std::size_t place = start_[c]; place < start_[c + 1]; ++place) places.push_back(place);
  }
  if (whole_.rows == 0) {
    std::vector<RowView> sources(places.size());
    std::ranges::transform(places, sources.begin(), [&](std::uint32_t place) { return sources_[place]; });
    return KernelBasis(basis_, places).values(sources);
  }
  Matrix part(places.size(), places.size());
  for (std::size_t i = 0; i < places.size(); ++i) {
    const double* const row = &whole_.values[places[i] * whole_.stride()];
    double* next = &part(i, 0);
    for (const std::size_t c : classes) next = std::copy(row + start_[c], row + start_[c + 1], next);
  }
  return part;
}

}  // namespace ssvm
