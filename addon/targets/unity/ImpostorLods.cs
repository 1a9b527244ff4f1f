// Prefabs, and the LOD Groups that fade from a mesh to its impostor. Written by Octaview. MIT licence: see LICENSE.txt.
#if UNITY_EDITOR
using System;
using System.Globalization;
using System.IO;
using System.Linq;
using UnityEditor;
using UnityEngine;
using Object = UnityEngine.Object;

namespace Octaview.RevisionOCTAVIEW_REVISION
{
    static class ImpostorLods
    {
        // One that is there keeps what the user has made of it. It shows the new meshes and materials anyway.
        public static void SavePrefab(
            string path, Asset asset, Mesh card, Material material, Mesh mesh = null, Material[] meshMaterials = null, float margin = 0)
        {
            var isNew = AssetDatabase.LoadAssetAtPath<GameObject>(path) == null;
            var root = isNew ? new GameObject(Path.GetFileNameWithoutExtension(path)) : PrefabUtility.LoadPrefabContents(path);
            var screenSize = asset.screen_size.ToString(CultureInfo.InvariantCulture);
            try
            {
                if (isNew)
                {
                    var far = new LOD(0, new[] { AddRenderer(root, "Impostor", card, material) });
                    root.AddComponent<LODGroup>().SetLODs(
                        mesh == null ? new[] { far } : new[] { new LOD(0.5f, new[] { AddRenderer(root, "Mesh", mesh, meshMaterials) }), far });
                }
                foreach (var filter in root.GetComponentsInChildren<MeshFilter>(true).Where(each => each.GetComponent<Renderer>() != null))
                {
                    Follow(filter, card, material);
                    if (mesh != null)
                        Follow(filter, mesh, meshMaterials);
                }
                foreach (var group in root.GetComponents<LODGroup>())
                {
                    group.RecalculateBounds();
                    // The switch is the user's, until a bake asks for another.
                    if (group.lodCount > 1 && (isNew || AssetImporter.GetAtPath(path).userData != screenSize))
                        FadeToLast(group, group.GetLODs(), asset.screen_size * group.size / (2 * asset.radius), margin);
                }
                if (PrefabUtility.SaveAsPrefabAsset(root, path) == null)
                    throw new InvalidOperationException("Octaview could not save " + path + ".");
            }
            finally
            {
                if (isNew)
                    Object.DestroyImmediate(root);
                else
                    PrefabUtility.UnloadPrefabContents(root);
            }
            var importer = AssetImporter.GetAtPath(path);
            importer.userData = screenSize;
            importer.SaveAndReimport();
        }

        // A bake may have other materials, and a copied prefab points at the first folder's. The user's own stay.
        static void Follow(MeshFilter filter, Mesh mesh, params Material[] materials)
        {
            if (filter.sharedMesh == null || filter.sharedMesh.name != mesh.name)
                return;
            var renderer = filter.GetComponent<Renderer>();
            var present = renderer.sharedMaterials;
            var ours = mesh.name.EndsWith(" Card") ? materials[0].name : mesh.name + " ";
            filter.sharedMesh = mesh;
            renderer.sharedMaterials = materials
                .Select((material, i) => i < present.Length && present[i] != null && !present[i].name.StartsWith(ours) ? present[i] : material)
                .ToArray();
        }

        static Renderer AddRenderer(GameObject parent, string name, Mesh mesh, params Material[] materials)
        {
            var child = AddChild(parent, name);
            child.AddComponent<MeshFilter>().sharedMesh = mesh;
            var renderer = child.AddComponent<MeshRenderer>();
            renderer.sharedMaterials = materials;
            return renderer;
        }

        static GameObject AddChild(GameObject parent, string name)
        {
            var child = new GameObject(name) { layer = parent.layer };
            child.transform.SetParent(parent.transform, false);
            return child;
        }

        // `switchAt` is a share of the screen's height, and `margin` one of the distance. Each LOD must end below the one before.
        static void FadeToLast(LODGroup group, LOD[] lods, float switchAt, float margin)
        {
            var near = lods.Length - 2;
            var startsAt = near > 0 ? lods[near - 1].screenRelativeTransitionHeight : 1;
            var middle = Mathf.Min(switchAt, 0.75f * startsAt);
            var endsAt = middle / (1 + margin);
            lods[near].screenRelativeTransitionHeight = endsAt;
            lods[near].fadeTransitionWidth = (middle / (1 - margin) - endsAt) / (startsAt - endsAt);
            lods[near + 1].screenRelativeTransitionHeight = Mathf.Min(lods[near + 1].screenRelativeTransitionHeight, 0.5f * endsAt);
            var size = group.size;
            if (group.fadeMode == LODFadeMode.None)
                group.fadeMode = LODFadeMode.CrossFade;
            group.SetLODs(lods);
            group.size = size;
        }

        // From the axes that were baked to the source's own. A model file has Blender's world axes, whatever
        // its objects have: the root of a default FBX export is turned by -90 degrees and scaled by 100.
        static Matrix4x4 BakeToLocal(GameObject source)
        {
            foreach (var filter in source.GetComponentsInChildren<MeshFilter>(true).Where(each => each.sharedMesh != null))
            {
                var model = AssetDatabase.LoadAssetAtPath<GameObject>(AssetDatabase.GetAssetPath(filter.sharedMesh));
                if (model == null)
                    continue;
                var original = model.GetComponentsInChildren<MeshFilter>(true)
                    .Where(each => each.sharedMesh == filter.sharedMesh).OrderBy(each => each.name != filter.name).FirstOrDefault();
                if (original != null)
                    return source.transform.worldToLocalMatrix * filter.transform.localToWorldMatrix * original.transform.worldToLocalMatrix;
            }
            return Matrix4x4.identity;
        }

        public static void AddAsLastLod(GameObject source, Asset asset, Mesh card, Material material, float margin)
        {
            var renderers = source.GetComponentsInChildren<Renderer>();
            if (renderers.Length == 0 || source.GetComponentsInChildren<MeshFilter>().Any(filter => filter.sharedMesh == card))
            {
                Debug.LogWarning("Octaview left out " + source.name + ": it has no mesh, or has the impostor already.", source);
                return;
            }
            var group = source.GetComponent<LODGroup>();
            if (group == null)
            {
                group = Undo.AddComponent<LODGroup>(source);
                group.SetLODs(new[] { new LOD(0, renderers) });
                group.RecalculateBounds();
            }
            Undo.RecordObject(group, "Add Impostor");

            // Undoing a transform is a turn and then a scale, which takes two objects. The transpose has them in Unity's order.
            var axes = BakeToLocal(source);
            var undone = new Matrix4x4(Row(axes, 0), Row(axes, 1), Row(axes, 2), new Vector4(0, 0, 0, 1));
            var holder = AddChild(source, "Impostor");
            var added = AddRenderer(holder, "Card", card, material);
            holder.transform.localScale = undone.lossyScale;
            added.transform.localRotation = Quaternion.Inverse(undone.rotation);
            Undo.RegisterCreatedObjectUndo(holder, "Add Impostor");

            // Unity measures the group's own size, which is in the source's units.
            var across = 2 * asset.radius * Largest(added.transform.lossyScale);
            var lods = group.GetLODs();
            var far = new LOD(lods[lods.Length - 1].screenRelativeTransitionHeight, new[] { added });
            FadeToLast(group, lods.Append(far).ToArray(), asset.screen_size * group.size * Largest(source.transform.lossyScale) / across, margin);
            PrefabUtility.RecordPrefabInstancePropertyModifications(group);
        }

        static Vector4 Row(Matrix4x4 matrix, int row) => new Vector4(matrix[row, 0], matrix[row, 1], matrix[row, 2], 0);
        static float Largest(Vector3 scale) => Mathf.Max(Mathf.Abs(scale.x), Mathf.Abs(scale.y), Mathf.Abs(scale.z));
    }
}
#endif
