#pragma once

#include <atomic>
#include <mutex>
#include <ssvm/plugin.hpp>

#include "host/plugin_record.hpp"
#include "host/registry.hpp"
#include "python/binding.hpp"
#include "support/cancellation.hpp"

namespace ssvm::python {

/// The installed plugins, and those named "python", whose functions call Python objects.
class Plugins {
 public:
  Plugins();
  Plugins(const Plugins&) = delete;
  Plugins& operator=(const Plugins&) = delete;

  const Registry& registry() const { return registry_; }

  /// The plugin's `user` pointer leads into `owner`.
  void add(std::shared_ptr<void> owner, const ssvm_plugin& declared, const ssvm_kernel* kernel = nullptr);
  void add(std::shared_ptr<OpaqueStructure> structure, bool is_exact);

  /// Runs `body` without the interpreter's lock. If Python code raised meanwhile, that is raised in place of whatever
  /// the framework made of it, which is added as a note. Threads take turns if any plugin is Python code.
  void run(std::size_t threads, const std::function<void()>& body);
  /// Likewise, where the plugins are called on these examples.
  void run(std::size_t threads, const Data& data, const std::function<void()>& body);
  /// The user's own object for one of those.
  py::object object_of(const ssvm_query& query) const { return data_->objects[query.example_number]; }
  /// Says yes once Python code has raised, as a signal's handler does after Ctrl-C. For the thread that calls run().
  Cancellation cancellation();

  /// Runs Python code for a plugin's function, from any thread.
  template <class Body>
  int enter(ssvm_error* error, const Body& body) {
    const py::gil_scoped_acquire lock;
    return detail::guarded(error, [&] {
      try {
        body();
      } catch (const py::error_already_set& raised) {
        keep(raised);
        throw std::runtime_error("it raised an exception");
      }
    });
  }

 private:
  void keep(const py::error_already_set& raised);

  Registry registry_;
  std::vector<std::shared_ptr<void>> owners_;
  const Data* data_ = nullptr;                   // of the caller whose turn it is
  std::optional<py::error_already_set> raised_;  // the first; guarded by the interpreter's lock
  std::atomic<bool> has_raised_ = false;
  std::recursive_mutex turn_;  // so that an exception goes to the caller whose work raised it
};

/// It takes the first `arity` of unary, pairs and edges, and so does its attribute `marginals`, if it has one.
void add_oracle(Plugins& plugins, py::object argmax, std::size_t arity, bool is_exact);
/// It takes an example, the items' scores and, if `arity` is 3, the constant weights. `allows` may be None.
void add_item_oracle(Plugins& plugins, py::object argmax, py::object allows, std::size_t arity, bool is_exact);
/// `labels_of` turns the labels' texts into the user's own objects, and says whether an example has just one.
void add_loss(Plugins& plugins, py::object loss, py::object labels_of);
/// It takes two blocks of rows, as the class of SciPy that `sparse_type` names, or if that is empty as arrays.
void add_kernel(Plugins& plugins, py::object function, const std::string& sparse_type);
/// Features, loss and oracle in one, from a Structure of ssvm/_structure.py.
void add_structure(Plugins& plugins, const py::object& structure, bool is_exact);

}  // namespace ssvm::python
