// The Cauchy kernel, 1 / (1 + |x - z|^2 / scale^2).
#include <ssvm/plugin.hpp>

constexpr std::array options{ssvm::Option{"scale", SSVM_NUMBER, "1", "the distance at which the kernel is 1/2"}};

struct Kernel {
  static constexpr ssvm::About about{.name = "@NAME@", .help = "the Cauchy kernel", .options = options};

  explicit Kernel(const ssvm::Setup& setup) : scale(setup.options.number("scale")) {}

  // It must be symmetric and positive semi-definite. Calls run on several threads at once.
  double value(ssvm::Row a, ssvm::Row b) const { return 1 / (1 + ssvm::squared_distance(a, b) / (scale * scale)); }

  double scale;
};

SSVM_EXPORT(ssvm::kernel<Kernel>())
