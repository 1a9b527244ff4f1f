// Builds the card, the material and the prefab of the impostor in this folder, whenever the bake is new.
// Written by Octaview. MIT licence: see LICENSE.txt.
#if UNITY_EDITOR
using System;
using System.IO;
using System.Linq;
using UnityEditor;
using UnityEngine;
using Object = UnityEngine.Object;

namespace Octaview.Impostor$identity
{
    static class ImpostorBuilder
    {
        const string Name = $name;
        const string Menu = "Tools/Octaview/" + $menu_name;
        const string ShaderName = "$shader_name";
        const string QualityKeyword = "$quality_keyword";
        const int AtlasSize = $size;
        const float Radius = $radius;
        const float ScreenSize = $screen_size;
        static readonly Vector3 Center = new Vector3($center);
        static readonly Vector2[] Corners = { $corners };
        static readonly int[] Triangles = { $triangles };
        static readonly (string property, string file, bool srgb)[] Maps =
        {
            $maps
        };

        static Shader ImpostorShader => Require(Shader.Find(ShaderName), "find Impostor.shader");
        static string PrefabPath => InFolder(Name + " Impostor.prefab");

        static string InFolder(string file) =>
            Path.GetDirectoryName(AssetDatabase.GetAssetPath(ImpostorShader)).Replace('\\', '/') + "/" + file;

        static T Require<T>(T result, string action) where T : Object
        {
            if (result == null)
                throw new InvalidOperationException("Octaview could not " + action + " for " + Name + ".");
            return result;
        }

        // Assets cannot be relied on while scripts load.
        [InitializeOnLoadMethod]
        static void BuildOnceLoaded() => EditorApplication.delayCall += BuildIfNew;

        static void BuildIfNew()
        {
            var prefab = AssetImporter.GetAtPath(PrefabPath);
            if (prefab == null || prefab.userData != ShaderName)
                Build();
        }

        [MenuItem(Menu + "/Rebuild")]
        static void Build()
        {
            if (ShaderUtil.ShaderHasError(ImpostorShader))
                throw new InvalidOperationException(
                    "Octaview: " + InFolder("Impostor.shader") + " has errors. It needs the Universal Render Pipeline.");
            BuildPrefab(BuildCard(), BuildMaterial());
            AssetDatabase.SaveAssets();
            var prefab = AssetImporter.GetAtPath(PrefabPath);
            prefab.userData = ShaderName;
            prefab.SaveAndReimport();
            Debug.Log("Octaview built " + PrefabPath);
        }

        // The asset of an earlier bake is kept, so that what refers to it stays whole.
        static T OwnAsset<T>(string file, Func<T> create) where T : Object
        {
            var asset = AssetDatabase.LoadAssetAtPath<T>(InFolder(file));
            if (asset == null)
            {
                asset = create();
                AssetDatabase.CreateAsset(asset, InFolder(file));
            }
            return asset;
        }

        static Texture2D ImportMap(string property, string path, bool srgb)
        {
            var importer = Require(AssetImporter.GetAtPath(path) as TextureImporter, "find " + path);
            // As a normal map, a texture would lose the normal's Z and the height.
            importer.textureType = TextureImporterType.Default;
            importer.textureCompression = property == "_OvNormal"
                ? TextureImporterCompression.Uncompressed
                : TextureImporterCompression.CompressedHQ;
            importer.sRGBTexture = srgb;
            importer.alphaSource = TextureImporterAlphaSource.FromInput;
            importer.alphaIsTransparency = false;
            importer.wrapMode = TextureWrapMode.Clamp;
            importer.filterMode = FilterMode.Trilinear;
            importer.anisoLevel = 0;
            // The shader picks mip levels by their number, and has its own alpha test for each.
            importer.npotScale = TextureImporterNPOTScale.None;
            importer.maxTextureSize = Mathf.Max(32, Mathf.NextPowerOfTwo(AtlasSize));
            importer.mipmapEnabled = true;
            importer.mipmapFilter = TextureImporterMipFilter.BoxFilter;
            importer.mipMapsPreserveCoverage = false;
            importer.streamingMipmaps = false;
#if UNITY_2022_2_OR_NEWER
            importer.ignoreMipmapLimit = true;
#endif
            importer.SaveAndReimport();
            return Require(AssetDatabase.LoadAssetAtPath<Texture2D>(path), "import " + path);
        }

        static Material BuildMaterial()
        {
            var textures = Maps.ToDictionary(map => map.property, map => ImportMap(map.property, InFolder(map.file), map.srgb));
            var material = OwnAsset(Name + " Impostor.mat", () => new Material(ImpostorShader));
            var defaults = new Material(ImpostorShader);
            material.shader = ImpostorShader;
            material.CopyPropertiesFromMaterial(defaults);
            Object.DestroyImmediate(defaults);
            material.shaderKeywords = new[] { QualityKeyword };
            material.enableInstancing = true;
            foreach (var texture in textures)
                material.SetTexture(texture.Key, texture.Value);
            EditorUtility.SetDirty(material);
            return material;
        }

        // The shader places each corner by its number in U.
        static Mesh BuildCard()
        {
            var card = OwnAsset(Name + " Card.asset", () => new Mesh());
            card.Clear();
            card.vertices = Corners.Select(corner => Center + Radius * (Vector3)corner).ToArray();
            card.uv = Corners.Select((corner, index) => new Vector2(index, 0)).ToArray();
            card.triangles = Triangles;
            card.bounds = new Bounds(Center, 2 * Radius * Vector3.one);
            EditorUtility.SetDirty(card);
            return card;
        }

        static void BuildPrefab(Mesh card, Material material)
        {
            var root = new GameObject(Name + " Impostor");
            try
            {
                var group = root.AddComponent<LODGroup>();
                group.SetLODs(new[] { new LOD(0, new[] { AddCard(root, card, material) }) });
                group.RecalculateBounds();
                Require(PrefabUtility.SaveAsPrefabAsset(root, PrefabPath), "save the prefab");
            }
            finally
            {
                Object.DestroyImmediate(root);
            }
        }

        static Renderer AddCard(GameObject parent, Mesh card, Material material)
        {
            var child = new GameObject("Impostor") { layer = parent.layer };
            child.transform.SetParent(parent.transform, false);
            child.AddComponent<MeshFilter>().sharedMesh = card;
            var renderer = child.AddComponent<MeshRenderer>();
            renderer.sharedMaterial = material;
            return renderer;
        }

        [MenuItem(Menu + "/Add to Selection as Last LOD", true)]
        static bool HasSelection() => Selection.transforms.Length > 0;

        [MenuItem(Menu + "/Add to Selection as Last LOD")]
        static void AddToSelection()
        {
            BuildIfNew();
            var impostor = AssetDatabase.LoadAssetAtPath<GameObject>(PrefabPath).GetComponentInChildren<MeshFilter>();
            foreach (var selected in Selection.transforms)
                AddAsLastLod(selected.gameObject, impostor.sharedMesh, impostor.GetComponent<Renderer>().sharedMaterial);
        }

        static void AddAsLastLod(GameObject source, Mesh card, Material material)
        {
            var renderers = source.GetComponentsInChildren<Renderer>();
            if (renderers.Length == 0 || renderers.Any(renderer => renderer.sharedMaterial == material))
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
            var added = AddCard(source, card, material);
            Undo.RegisterCreatedObjectUndo(added.gameObject, "Add Impostor");

            // Unity measures the group's own size, and each LOD must end below the one before.
            var lods = group.GetLODs();
            var last = lods.Length - 1;
            var startsAt = last > 0 ? lods[last - 1].screenRelativeTransitionHeight : 1;
            var size = group.size;
            var switchAt = Mathf.Min(ScreenSize * size / (2 * Radius), 0.75f * startsAt);
            var culledAt = Mathf.Min(lods[last].screenRelativeTransitionHeight, 0.5f * switchAt);
            lods[last].screenRelativeTransitionHeight = switchAt;
            group.SetLODs(lods.Append(new LOD(culledAt, new[] { added })).ToArray());
            group.size = size;
            PrefabUtility.RecordPrefabInstancePropertyModifications(group);
        }
    }
}
#endif
