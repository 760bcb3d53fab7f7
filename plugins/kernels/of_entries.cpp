// The kernels that compare two rows entry by entry, as is usual for histograms.
#include <ssvm/plugin.hpp>

#include "tiles.hpp"

namespace {

constexpr std::array options{
    ssvm::Option{"gamma", SSVM_NUMBER, "", "1 / (the mean distance between training rows) if not set"}};

/// exp(−γ d), where the distance d is a sum over the columns.
template <tiles::Term Which>
struct OfDistance {
  explicit OfDistance(const ssvm::Setup& setup) : gamma(setup.options.number("gamma")) {}

  static double distance(ssvm::Row a, ssvm::Row b) { return tiles::sum(Which, a, b); }

  void fill(const ssvm::Tile& tile) const {
    tiles::fill_with_sums(Which, tile);
    tiles::decay(tile, gamma);
  }

  double gamma;
};

struct Laplacian : OfDistance<tiles::Term::absolute_difference> {
  static constexpr ssvm::About about{
      .name = "laplacian", .help = "exp(-gamma sum |x - z|)", .options = options, .is_proven = true, .is_cheap = true};
  using OfDistance::OfDistance;
};

struct ChiSquared : OfDistance<tiles::Term::chi_squared> {
  static constexpr ssvm::About about{.name = "chi2",
                                     .help = "exp(-gamma sum (x - z)^2 / (x + z))",
                                     .options = options,
                                     .is_proven = true,
                                     .needs_nonnegative = true,
                                     .is_cheap = true};
  using OfDistance::OfDistance;
};

struct Intersection {
  static constexpr ssvm::About about{
      .name = "intersection", .help = "sum min(x, z)", .is_proven = true, .needs_nonnegative = true, .is_cheap = true};

  static void fill(const ssvm::Tile& tile) { tiles::fill_with_sums(tiles::Term::minimum, tile); }
};

}  // namespace

SSVM_EXPORT(ssvm::kernel<Laplacian>(), ssvm::kernel<ChiSquared>(), ssvm::kernel<Intersection>())
