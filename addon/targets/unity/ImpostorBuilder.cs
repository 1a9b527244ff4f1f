// Builds the prefabs of every Octaview folder. Each folder's OctaviewFolder.cs calls it.
// Written by Octaview. MIT licence: see LICENSE.txt.
#if UNITY_EDITOR
using System;
using System.IO;
using System.Linq;
using System.Text.RegularExpressions;
using UnityEditor;
using UnityEngine;

namespace Octaview.RevisionOCTAVIEW_REVISION
{
    // What a folder's impostors.json holds. Lengths are in metres, and in Unity's axes.
    [Serializable]
    public class Description
    {
        public int quality;
        public float fade_margin;
        public TextureFile[] textures;
        public Asset[] assets;
    }

    [Serializable]
    public class TextureFile
    {
        public string file, content, wrap;
        public bool is_atlas, is_closest;
    }

    [Serializable]
    public class Asset
    {
        public string name, mesh_file;
        public Values material;
        public Values[] mesh_materials;
        public float radius, screen_size;
        public float[] center, corners;
        public int vertex_count;
        public int[] triangles, index_counts;
    }

    [Serializable]
    public class Values
    {
        public string name;
        public NamedVector[] vectors;
        public NamedTexture[] textures;
    }

    [Serializable]
    public class NamedVector
    {
        public string name;
        public float[] value;
    }

    [Serializable]
    public class NamedTexture
    {
        public string name, file;
    }

    public static class ImpostorBuilder
    {
        const string ShaderName = "Octaview/Impostor OCTAVIEW_REVISION";

        static string DescriptionPath(string folder) => folder + "/impostors.json";
        static Description Read(string folder) => JsonUtility.FromJson<Description>(File.ReadAllText(DescriptionPath(folder)));

        // A folder that was copied, or a shader that was installed again, needs another build too.
        static string Stamp(string folder, string bake) =>
            bake + AssetDatabase.AssetPathToGUID(DescriptionPath(folder)) +
            AssetDatabase.AssetPathToGUID(AssetDatabase.GetAssetPath(Shader.Find(ShaderName)));

        public static void BuildIfNew(string folder, string bake)
        {
            var importer = AssetImporter.GetAtPath(DescriptionPath(folder));
            var stamp = Stamp(folder, bake);
            if (EditorApplication.isPlayingOrWillChangePlaymode || importer == null || importer.userData == stamp)
                return;
            // A build that fails says so once, and not at every reload of scripts.
            if (SessionState.GetBool("Octaview.Failed" + stamp, false))
                return;
            SessionState.SetBool("Octaview.Failed" + stamp, true);
            Build(folder, bake);
            SessionState.EraseBool("Octaview.Failed" + stamp);
        }

        public static void Build(string folder, string bake)
        {
            var shader = Shader.Find(ShaderName);
            if (shader == null || ShaderUtil.ShaderHasError(shader))
                throw new InvalidOperationException(
                    "Octaview: the shader " + ShaderName + " is missing or has errors. Mend it, or delete its folder " +
                    "to have it installed again. Then choose Tools > Octaview > Rebuild.");
            var description = Read(folder);
            var assets = new ImpostorAssets(folder);
            foreach (var texture in description.textures)
                assets.ImportTexture(texture);
            foreach (var asset in description.assets)
            {
                var material = assets.BuildMaterial(asset, shader, description.quality);
                var card = assets.BuildCard(asset);
                ImpostorLods.SavePrefab(assets.PathOf(asset.name + " Impostor.prefab"), asset, card, material);
                if (asset.mesh_materials.Length > 0)
                    ImpostorLods.SavePrefab(
                        assets.PathOf(asset.name + ".prefab"), asset, card, material, assets.BuildNearMesh(asset),
                        asset.mesh_materials.Select(values => assets.BuildMeshMaterial(asset, values, material)).ToArray(),
                        description.fade_margin);
            }
            AssetDatabase.SaveAssets();
            var importer = AssetImporter.GetAtPath(DescriptionPath(folder));
            importer.userData = Stamp(folder, bake);
            importer.SaveAndReimport();
            Debug.Log("Octaview built the prefabs in " + folder);
        }

        public static void AddToSelection(string folder, int index)
        {
            if (Selection.transforms.Length == 0)
            {
                Debug.LogWarning("Octaview: select the objects in a scene that are to get the impostor.");
                return;
            }
            var description = Read(folder);
            var asset = description.assets[index];
            var assets = new ImpostorAssets(folder);
            var material = assets.MaterialForOtherMeshes(asset);
            foreach (var selected in Selection.transforms)
                ImpostorLods.AddAsLastLod(selected.gameObject, asset, assets.Card(asset), material, description.fade_margin);
        }
    }

    // The copy of a folder brings a second class of the same name. The copy's gets a namespace of its own.
    class CopiedFolders : AssetPostprocessor
    {
        static readonly Regex Namespace = new Regex(@"namespace Octaview\.Folder\w+");

        static bool IsFolderScript(string path) => path.EndsWith("/OctaviewFolder.cs", StringComparison.Ordinal) && File.Exists(path);
        static string NamespaceIn(string path) => Namespace.Match(File.ReadAllText(path)).Value;

        static void OnPostprocessAllAssets(string[] imported, string[] deleted, string[] moved, string[] movedFrom)
        {
            foreach (var path in imported.Where(IsFolderScript))
            {
                var own = NamespaceIn(path);
                if (!AssetDatabase.GetAllAssetPaths().Any(other => other != path && IsFolderScript(other) && NamespaceIn(other) == own))
                    continue;
                File.WriteAllText(path, Namespace.Replace(File.ReadAllText(path), "namespace Octaview.Folder" + AssetDatabase.AssetPathToGUID(path)));
                AssetDatabase.ImportAsset(path);
            }
        }
    }
}
#endif
