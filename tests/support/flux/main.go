// Applies the manifests on standard input with Flux's own library, in the steps that its kustomize-controller
// takes, and prints what it did to each object as JSON.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"log"
	"os"
	"time"

	"github.com/fluxcd/cli-utils/pkg/kstatus/polling"
	"github.com/fluxcd/pkg/ssa"
	"github.com/fluxcd/pkg/ssa/normalize"
	"github.com/fluxcd/pkg/ssa/utils"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func main() {
	kubeconfig := flag.String("config", "", "the kubeconfig")
	name := flag.String("name", "", "the Kustomization's name")
	wait := flag.Duration("wait", 0, "how long the objects may take to become healthy")
	flag.Parse()

	config, err := clientcmd.BuildConfigFromFlags("", *kubeconfig)
	check(err)
	config.QPS = -1
	cluster, err := client.New(config, client.Options{})
	check(err)
	poller := polling.NewStatusPoller(cluster, cluster.RESTMapper(), polling.Options{})
	owner := ssa.Owner{Field: "kustomize-controller", Group: "kustomize.toolkit.fluxcd.io"}
	manager := ssa.NewResourceManager(cluster, poller, owner)

	objects, err := utils.ReadObjects(os.Stdin)
	check(err)
	check(normalize.UnstructuredList(objects))
	manager.SetOwnerLabels(objects, *name, "flux-system")
	changes, err := manager.ApplyAllStaged(context.Background(), objects, ssa.DefaultApplyOptions())
	check(err)
	if *wait > 0 {
		check(manager.Wait(objects, ssa.WaitOptions{Interval: 200 * time.Millisecond, Timeout: *wait}))
	}
	check(json.NewEncoder(os.Stdout).Encode(changes.ToMap()))
}
