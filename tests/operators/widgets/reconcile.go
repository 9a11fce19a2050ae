package main

import (
	"context"
	"errors"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
)

const finalizer = "demo.example.com/cleanup"

type reconciler struct {
	client.Client
	direct client.Reader
}

type widget = *unstructured.Unstructured

func newWidget() widget {
	return &unstructured.Unstructured{Object: map[string]any{"apiVersion": "demo.example.com/v1", "kind": "Widget"}}
}

func named(w widget) metav1.ObjectMeta {
	return metav1.ObjectMeta{Name: w.GetName(), Namespace: w.GetNamespace()}
}

func (r *reconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	w := newWidget()
	if err := r.Get(ctx, request.NamespacedName, w); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	switch quirk {
	case "does-nothing":
		return ctrl.Result{}, nil
	case "only-fails":
		failure := map[string]any{"type": "Failure", "status": "True", "message": "no playbook"}
		w.Object["status"] = map[string]any{"conditions": []any{failure}}
		return ctrl.Result{}, r.Status().Update(ctx, w)
	case "binds-itself":
		if err := r.direct.List(ctx, &corev1.PodList{}, client.InNamespace(w.GetNamespace())); err != nil {
			return ctrl.Result{}, errors.Join(err, r.ensure(ctx, &rbacv1.RoleBinding{
				ObjectMeta: named(w),
				RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: "view"},
				Subjects:   []rbacv1.Subject{{Kind: "ServiceAccount", Name: "demo"}},
			}))
		}
	case "panics":
		// The controller would recover from a panic of its own goroutine.
		go func() { panic("this widget is too much") }()
		select {}
	}
	if w.GetDeletionTimestamp() != nil {
		return ctrl.Result{}, r.cleanUp(ctx, w)
	}
	if controllerutil.AddFinalizer(w, finalizer) {
		return ctrl.Result{}, r.Update(ctx, w)
	}
	for _, step := range []func(context.Context, widget) error{r.deploy, r.readCredentials, r.expose, r.audit} {
		if err := step(ctx, w); err != nil {
			return ctrl.Result{}, err
		}
	}
	return ctrl.Result{}, nil
}

func (r *reconciler) cleanUp(ctx context.Context, w widget) error {
	if err := r.Delete(ctx, &appsv1.Deployment{ObjectMeta: named(w)}); client.IgnoreNotFound(err) != nil {
		return err
	}
	controllerutil.RemoveFinalizer(w, finalizer)
	return r.Update(ctx, w)
}

// deploy makes the Service only once the Deployment is ready.
func (r *reconciler) deploy(ctx context.Context, w widget) error {
	size, _, _ := unstructured.NestedInt64(w.Object, "spec", "size")
	labels := map[string]string{"widget": w.GetName()}
	deployment := &appsv1.Deployment{ObjectMeta: named(w)}
	_, err := controllerutil.CreateOrUpdate(ctx, r.Client, deployment, func() error {
		deployment.Spec.Replicas = new(int32(max(size, 1)))
		if deployment.Spec.Selector == nil {
			deployment.Spec.Selector = &metav1.LabelSelector{MatchLabels: labels}
			deployment.Spec.Template.Labels = labels
			deployment.Spec.Template.Spec.Containers = []corev1.Container{{Name: "widget", Image: "registry.example/widget"}}
		}
		return ctrl.SetControllerReference(w, deployment, r.Scheme())
	})
	if err != nil || deployment.Status.ReadyReplicas == 0 {
		return err
	}
	return r.ensure(ctx, &corev1.Service{ObjectMeta: named(w), Spec: corev1.ServiceSpec{Ports: []corev1.ServicePort{{Port: 80}}}})
}

// readCredentials makes a ConfigMap only once the Secret is there.
func (r *reconciler) readCredentials(ctx context.Context, w widget) error {
	name, _, _ := unstructured.NestedString(w.Object, "spec", "credentialsSecretRef", "name")
	if name == "" {
		return nil
	}
	if err := r.direct.Get(ctx, client.ObjectKey{Namespace: w.GetNamespace(), Name: name}, &corev1.Secret{}); err != nil {
		return err
	}
	return r.ensure(ctx, &corev1.ConfigMap{ObjectMeta: named(w)})
}

func (r *reconciler) expose(ctx context.Context, w widget) error {
	if isExposed, _, _ := unstructured.NestedBool(w.Object, "spec", "exposed"); !isExposed {
		return nil
	}
	return r.ensure(ctx, &networkingv1.NetworkPolicy{ObjectMeta: named(w)})
}

// audit hands on a permission that the operator does not use itself.
func (r *reconciler) audit(ctx context.Context, w widget) error {
	if colour, _, _ := unstructured.NestedString(w.Object, "spec", "colour"); colour != "green" {
		return nil
	}
	rule := rbacv1.PolicyRule{APIGroups: []string{""}, Resources: []string{"pods/log"}, Verbs: []string{"get"}}
	return r.ensure(ctx, &rbacv1.Role{ObjectMeta: named(w), Rules: []rbacv1.PolicyRule{rule}})
}

func (r *reconciler) ensure(ctx context.Context, object client.Object) error {
	if err := r.Create(ctx, object); !apierrors.IsAlreadyExists(err) {
		return err
	}
	return nil
}
