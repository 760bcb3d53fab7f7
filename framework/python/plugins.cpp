#include "python/plugins.hpp"

#include <ctime>
#include <thread>

#include "host/kernel_plugins.hpp"
#include "host/opaque_structure.hpp"
#include "python/unlocked.hpp"
#include "settings/host_keys.hpp"
#include "support/error.hpp"

namespace ssvm::python {
namespace {

/// Loading takes milliseconds, so it is done once for each search path.
const Registry& installed_plugins() {
  static std::map<std::string, Registry> by_path;
  const char* const path = std::getenv("SSVM_PLUGIN_PATH");
  return by_path.try_emplace(path != nullptr ? path : "").first->second;
}

/// In ticks of a few milliseconds, and cheap enough to read before every search.
std::int64_t coarse_time() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  return now.tv_sec * 1000 + now.tv_nsec / 1'000'000;
}

/// What Python needs to know of a features plugin before it shapes the data.
py::dict traits_of(const Plugins& plugins, const std::string& name) {
  const Plugin* const plugin = plugins.registry().find("features", name);
  if (plugin == nullptr) refuse("{}", plugins.registry().explain_missing("features", name));
  return py::dict(py::arg("single_lines") = plugin->features_table.single_lines != 0,
                  py::arg("makes_rows") = plugin->features_table.rows != nullptr,
                  py::arg("suits") = plugin->features_table.suits);
}

bool takes_text(const Plugins& plugins, const std::string& kernel) {
  return std::ranges::any_of(kernel_terms_in(kernel), [&](const std::string& name) {
    const Plugin* const plugin = plugins.registry().find("kernel", name);
    return plugin != nullptr && plugin->kernel_table.takes_text != 0;
  });
}

}  // namespace

Plugins::Plugins() : registry_(installed_plugins()) {}

void Plugins::add(std::shared_ptr<void> owner, const ssvm_plugin& declared, const ssvm_kernel* kernel) {
  owners_.push_back(std::move(owner));
  registry_.add(declared, kernel);
}

void Plugins::add(std::shared_ptr<OpaqueStructure> structure, bool is_exact) {
  add_opaque_plugins(registry_, python_plugin, *structure, is_exact);
  owners_.push_back(std::move(structure));
}

void Plugins::keep(const py::error_already_set& raised) {
  if (!raised_) raised_ = raised;
  has_raised_ = true;
}

void Plugins::run(std::size_t threads, const std::function<void()>& body) {
  std::unique_lock turn(turn_, std::defer_lock);
  if (!owners_.empty()) {
    const py::gil_scoped_release others_may_run;
    turn.lock();
  }
  std::string cause;
  try {
    unlocked(threads, body);
  } catch (const Cancelled&) {
    if (!raised_) throw;
  } catch (const std::runtime_error& error) {
    cause = spell_keys(error.what());
    if (!raised_) throw py::value_error(cause);
  }
  if (!raised_) return;
  const py::error_already_set raised = *raised_;
  raised_.reset();
  has_raised_ = false;
  if (!cause.empty()) raised.value().attr("add_note")(cause);
  throw py::error_already_set(raised);
}

void Plugins::run(std::size_t threads, const Data& data, const std::function<void()>& body) {
  run(threads, [&] {
    if (!owners_.empty()) data_ = &data;
    body();
  });
}

Cancellation Plugins::cancellation() {
  // Python runs signals' handlers in its main thread alone, and only when asked.
  return Cancellation([this, caller = std::this_thread::get_id(), next = std::make_shared<std::int64_t>(0)] {
    constexpr std::int64_t milliseconds_between = 100;
    if (std::this_thread::get_id() == caller && coarse_time() >= *next) {
      const py::gil_scoped_acquire lock;
      if (PyErr_CheckSignals() != 0) keep(py::error_already_set());
      *next = coarse_time() + milliseconds_between;
    }
    return has_raised_ || is_exit_waiting();
  });
}

void define_plugins(py::module_& module) {
  py::class_<Plugins>(module, "Plugins")
      .def(py::init())
      .def("add_oracle", add_oracle)
      .def("add_item_oracle", add_item_oracle)
      .def("add_loss", add_loss)
      .def("add_kernel", add_kernel)
      .def("add_structure", add_structure)
      .def("traits_of", traits_of)
      .def("takes_text", takes_text)
      .def("suited_to", [](const Plugins& plugins, unsigned kind) { return plugins.registry().suited_to(kind).name; })
      .def("rejections", [](const Plugins& plugins) { return plugins.registry().rejections(); });
  for (const auto& [name, kind] :
       {std::pair("TWO_CLASSES", SSVM_TWO_CLASSES), std::pair("CLASSES", SSVM_CLASSES),
        std::pair("NUMBERS", SSVM_NUMBERS), std::pair("LABEL_SETS", SSVM_LABEL_SETS), std::pair("TREES", SSVM_TREES),
        std::pair("SEQUENCES", SSVM_SEQUENCES), std::pair("GRAPHS", SSVM_GRAPHS),
        std::pair("ALIGNMENTS", SSVM_ALIGNMENTS), std::pair("PARSES", SSVM_PARSES)})
    module.attr(name) = static_cast<unsigned>(kind);
}

}  // namespace ssvm::python

PYBIND11_MODULE(_core, module) {
  using namespace ssvm::python;
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      std::rethrow_exception(std::move(thrown));
    } catch (const ssvm::InputError& error) {
      PyErr_SetString(PyExc_ValueError, ssvm::spell_keys(error.what()).c_str());
    }
  });
  module.attr("version") = SSVM_VERSION;
  register_exit_handler();
  define_data(module);
  define_plugins(module);
  define_models(module);
  define_networks(module);
}
