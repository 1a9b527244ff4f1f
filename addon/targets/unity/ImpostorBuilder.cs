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
    // ImpostorBake.cs has the bake's values. A new bake replaces that file, and leaves your changes to this one.
    static partial class ImpostorBuilder
    {
        static readonly string[] QualityKeywords = { $quality_keyword_strings };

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
            if (prefab == null || prefab.userData != Bake)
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
            prefab.userData = Bake;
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
            // Settings that were made once are the user's from then on. A compression that is still ours follows the bake.
            if (importer.userData == Mark(!Packed))
            {
                if (importer.textureCompression == Compression(property, !Packed))
                    importer.textureCompression = Compression(property, Packed);
            }
            else if (importer.userData != Mark(Packed))
                SetUpMap(importer, property, srgb);
            importer.userData = Mark(Packed);
            importer.maxTextureSize = Mathf.Max(32, Mathf.NextPowerOfTwo(AtlasSize));
            importer.SaveAndReimport();
            return Require(AssetDatabase.LoadAssetAtPath<Texture2D>(path), "import " + path);
        }

        static string Mark(bool packed) => packed ? ShaderName + " packed" : ShaderName;

        // High quality is BC7, or ASTC 4 x 4 on phones.
        static TextureImporterCompression Compression(string property, bool packed) =>
            property == "_OvNormal" && !packed ? TextureImporterCompression.Uncompressed : TextureImporterCompression.CompressedHQ;

        static void SetUpMap(TextureImporter importer, string property, bool srgb)
        {
            // As a normal map, a texture would lose the normal's Z and the height.
            importer.textureType = TextureImporterType.Default;
            importer.textureCompression = Compression(property, Packed);
            importer.sRGBTexture = srgb;
            importer.alphaSource = TextureImporterAlphaSource.FromInput;
            importer.alphaIsTransparency = false;
            importer.wrapMode = TextureWrapMode.Clamp;
            importer.filterMode = FilterMode.Trilinear;
            importer.anisoLevel = 0;
            // The shader picks mip levels by their number, and has its own alpha test for each.
            importer.npotScale = TextureImporterNPOTScale.None;
            importer.mipmapEnabled = true;
            importer.mipmapFilter = TextureImporterMipFilter.BoxFilter;
            importer.mipMapsPreserveCoverage = false;
            importer.streamingMipmaps = false;
#if UNITY_2022_2_OR_NEWER
            importer.ignoreMipmapLimit = true;
#endif
        }

        static Material BuildMaterial()
        {
            var textures = Maps.ToDictionary(map => map.property, map => ImportMap(map.property, InFolder(map.file), map.srgb));
            var material = OwnAsset(Name + " Impostor.mat", () => new Material(ImpostorShader));
            material.shader = ImpostorShader;
            // The user's values stay. The quality is set again only where the export names another.
            var exported = material.GetTag("OctaviewQuality", false, "");
            if (exported == "")
            {
                material.enableInstancing = true;
                material.SetFloat("_EmissionStrength", 1);
            }
            if (exported != QualityKeywords[Quality])
            {
                material.SetFloat("_Quality", Quality);
                material.shaderKeywords = new[] { QualityKeywords[Quality] };
                material.SetOverrideTag("OctaviewQuality", QualityKeywords[Quality]);
            }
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

        // One that is there keeps what the user has made of it. It shows the new card and material anyway.
        static void BuildPrefab(Mesh card, Material material)
        {
            var isNew = AssetDatabase.LoadAssetAtPath<GameObject>(PrefabPath) == null;
            var root = isNew ? new GameObject(Name + " Impostor") : PrefabUtility.LoadPrefabContents(PrefabPath);
            try
            {
                if (isNew)
                    root.AddComponent<LODGroup>().SetLODs(new[] { new LOD(0, new[] { AddCard(root, card, material) }) });
                foreach (var group in root.GetComponents<LODGroup>())
                    group.RecalculateBounds();
                Require(PrefabUtility.SaveAsPrefabAsset(root, PrefabPath), "save the prefab");
            }
            finally
            {
                if (isNew)
                    Object.DestroyImmediate(root);
                else
                    PrefabUtility.UnloadPrefabContents(root);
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
            var card = AssetDatabase.LoadAssetAtPath<Mesh>(InFolder(Name + " Card.asset"));
            var material = AssetDatabase.LoadAssetAtPath<Material>(InFolder(Name + " Impostor.mat"));
            foreach (var selected in Selection.transforms)
                AddAsLastLod(selected.gameObject, card, material);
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
