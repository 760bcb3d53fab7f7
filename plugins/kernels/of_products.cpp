// The kernels that are functions of dot products and norms, which the host computes as matrix products.
#include <ssvm/plugin.hpp>

#include "tiles.hpp"

namespace {

struct Linear {
  static constexpr ssvm::About about{
      .name = "linear", .help = "x . z, as a term of a sum", .start = SSVM_FROM_DOT_PRODUCTS, .is_proven = true};

  static void fill(const ssvm::Tile& /*tile*/) {}
};

constexpr std::array rbf_options{
    ssvm::Option{"gamma", SSVM_NUMBER, "", "1 / (the sum of the columns' variances) if not set"}};

struct Rbf {
  static constexpr ssvm::About about{.name = "rbf",
                                     .help = "exp(-gamma |x - z|^2)",
                                     .options = rbf_options,
                                     .start = SSVM_FROM_SQUARED_DISTANCES,
                                     .is_proven = true};

  explicit Rbf(const ssvm::Setup& setup) : gamma(setup.options.number("gamma")) {}

  void fill(const ssvm::Tile& tile) const { tiles::decay(tile, gamma); }
  /// A Gaussian needs a short distance only to within rounding of its own width.
  ssvm::Conditioning conditioning() const { return {.sensitivity = 1, .resolution = 1 / gamma}; }

  double gamma;
};

constexpr std::array polynomial_options{rbf_options[0], ssvm::Option{"coef0", SSVM_NUMBER, "1", "the constant"},
                                        ssvm::Option{"degree", SSVM_INTEGER, "3", "the power"}};

struct Polynomial {
  static constexpr ssvm::About about{.name = "polynomial",
                                     .help = "(gamma x . z + coef0)^degree",
                                     .options = polynomial_options,
                                     .start = SSVM_FROM_DOT_PRODUCTS,
                                     .is_proven = true};

  explicit Polynomial(const ssvm::Setup& setup)
      : gamma(setup.options.number("gamma")),
        coef0(setup.options.number("coef0")),
        degree(setup.options.number("degree")) {}

  void fill(const ssvm::Tile& tile) const { tiles::raise(tile, gamma, coef0, static_cast<unsigned>(degree)); }
  ssvm::Conditioning conditioning() const { return {.sensitivity = degree, .resolution = 0}; }

  double gamma, coef0, degree;
};

struct Cosine {
  static constexpr ssvm::About about{
      .name = "cosine", .help = "x . z / (|x| |z|)", .start = SSVM_FROM_DOT_PRODUCTS, .is_proven = true};

  static void fill(const ssvm::Tile& tile) { tiles::divide_by_lengths(tile); }
};

}  // namespace

SSVM_EXPORT(ssvm::kernel<Linear>(), ssvm::kernel<Rbf>(), ssvm::kernel<Polynomial>(), ssvm::kernel<Cosine>())
