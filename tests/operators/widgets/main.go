// Command widgets is the operator that the tests try. It is sound unless QUIRK names a fault.
package main

import (
	"context"
	"flag"
	"log"
	"os"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"
	"sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"
)

var (
	quirk = os.Getenv("QUIRK")
	// The linker sets it.
	version = "unknown"
)

func main() {
	elects := flag.Bool("leader-elect", false, "take a lease first")
	admits := flag.Bool("webhook", false, "serve the validating webhook")
	flag.Parse()
	ctrl.SetLogger(zap.New())
	log.Println("widgets", version)
	if quirk == "sleeps" {
		time.Sleep(time.Hour)
	}

	manager, err := ctrl.NewManager(ctrl.GetConfigOrDie(), ctrl.Options{
		Cache:            cache.Options{DefaultNamespaces: watched()},
		LeaderElection:   *elects,
		LeaderElectionID: "widgets",
		Metrics:          server.Options{BindAddress: "0"},
	})
	must(err)
	if quirk == "probes" {
		if err := manager.GetAPIReader().List(context.Background(), &corev1.NodeList{}); err != nil {
			log.Println("going on without the nodes:", err)
		}
	}
	if *admits {
		manager.GetWebhookServer().Register("/validate", &admission.Webhook{Handler: admission.HandlerFunc(admit)})
	}
	widgets := &reconciler{Client: manager.GetClient(), direct: manager.GetAPIReader()}
	must(ctrl.NewControllerManagedBy(manager).For(newWidget()).Owns(&appsv1.Deployment{}).Complete(widgets))
	must(manager.Start(ctrl.SetupSignalHandler()))
}

// watched is nil for the whole cluster.
func watched() map[string]cache.Config {
	names := os.Getenv("WATCH_NAMESPACE")
	switch quirk {
	case "watches-everything":
		names = ""
	case "watches-home":
		names = os.Getenv("POD_NAMESPACE")
	}
	if names == "" {
		return nil
	}
	namespaces := map[string]cache.Config{}
	for name := range strings.SplitSeq(names, ",") {
		namespaces[name] = cache.Config{}
	}
	return namespaces
}

func admit(_ context.Context, request admission.Request) admission.Response {
	if strings.Contains(string(request.Object.Raw), `"size":13`) {
		return admission.Denied("13 is an unlucky size")
	}
	return admission.Allowed("")
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
