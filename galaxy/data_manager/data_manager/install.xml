<tool id="data_manager_cavscan" name="cavscan data manager" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" tool_type="manage_data" license="MIT">
    <description>install ESM-2 weights, all of Pfam, a dictionary or Swiss-Prot</description>
    <macros>
        <import>macros.xml</import>
        <xml name="sha256">
            <param argument="--sha256" type="text" optional="false" label="SHA-256 of the file" help="As sha256sum prints it. Any other file is refused.">
                <validator type="regex" message="A SHA-256 is 64 hexadecimal digits.">^[0-9a-fA-F]{64}$</validator>
            </param>
        </xml>
    </macros>
    <expand macro="edam" operation="operation_2422"/>
    <expand macro="requirements"/>
    <command detect_errors="exit_code"><![CDATA[
        #from shlex import quote
        cavscan download --json --to '$out_file.extra_files_path'
        #if $install.what == 'weights'
            --model $install.model
        #elif $install.what == 'swissprot'
            swissprot --threads "\${GALAXY_SLOTS:-1}"
            #if $install.sequences
                --from '$install.sequences'
            #end if
        #elif $install.what == 'pfam'
            pfam --threads "\${GALAXY_SLOTS:-1}"
            #if $install.hmms
                --from '$install.hmms'
            #end if
        #else
            --no-model --dictionary=$quote(str($install.dictionary)) --sha256 '$install.sha256'
        #end if
        > installed.json &&
        python '$__tool_directory__/rows.py' < installed.json > '$out_file'
    ]]></command>
    <inputs>
        <conditional name="install">
            <param name="what" type="select" label="What to install">
                <option value="weights" selected="true">ESM-2 weights, from Hugging Face</option>
                <option value="pfam">All of Pfam, from its current release</option>
                <option value="history">A dictionary from the history</option>
                <option value="url">A dictionary from a web address</option>
                <option value="swissprot">Swiss-Prot, indexed for searches</option>
            </param>
            <when value="weights">
                <param argument="--model" type="select" label="Model">
                    <option value="8M">esm2_t6_8M</option>
                    <option value="35M" selected="true">esm2_t12_35M, which searches need</option>
                    <option value="150M">esm2_t30_150M</option>
                    <option value="650M">esm2_t33_650M</option>
                </param>
            </when>
            <when value="pfam">
                <param name="hmms" type="data" format="hmm3,txt,binary" optional="true" label="Pfam-A.hmm" help="Plain or compressed. Leave it empty to download the current release."/>
            </when>
            <when value="history">
                <param argument="--dictionary" type="data" format="safetensors" label="Dictionary"/>
                <expand macro="sha256"/>
            </when>
            <when value="url">
                <param argument="--dictionary" type="text" optional="false" label="Address of the dictionary">
                    <sanitizer sanitize="false"/>
                    <validator type="regex" message="Give an http or https address.">^https?://\S+$</validator>
                </param>
                <expand macro="sha256"/>
            </when>
            <when value="swissprot">
                <param name="sequences" type="data" format="fasta,fasta.gz" optional="true" label="A copy of uniprot_sprot.fasta.gz" help="Without one, the current release is downloaded. Indexing it takes about a day of one core, so give this job many."/>
            </when>
        </conditional>
    </inputs>
    <outputs>
        <data name="out_file" format="data_manager_json"/>
    </outputs>
    <tests>
        <!-- The tools' tests use what the first three install. -->
        <test expect_num_outputs="1">
            <output name="out_file">
                <assert_contents>
                    <has_json_property_with_text property="value" text="@DEFAULT_MODEL@"/>
                    <has_json_property_with_text property="version" text="6fbf070e65b0b7291e7bbcd451118c216cff79d8"/>
                </assert_contents>
            </output>
        </test>
        <test expect_num_outputs="1">
            <conditional name="install">
                <param name="what" value="history"/>
                <param name="dictionary" value="sh3.cavs" ftype="safetensors"/>
                <param name="sha256" value="3301ccfc55f67609509b749ce654f73f88e2cb352d8bd026a6a0bebc2192df10"/>
            </conditional>
            <output name="out_file">
                <assert_contents>
                    <has_json_property_with_text property="name" text="sh3 1 (motifs: 1)"/>
                    <has_json_property_with_text property="model" text="@DEFAULT_MODEL@"/>
                </assert_contents>
            </output>
        </test>
        <test expect_num_outputs="1">
            <conditional name="install">
                <param name="what" value="swissprot"/>
                <param name="sequences" value="proteins.faa" ftype="fasta"/>
            </conditional>
            <output name="out_file">
                <assert_contents>
                    <has_json_property_with_text property="name" text="Swiss-Prot (proteins: 6)"/>
                </assert_contents>
            </output>
        </test>
        <test expect_failure="true" expect_exit_code="1">
            <conditional name="install">
                <param name="what" value="history"/>
                <param name="dictionary" value="sh3.cavs" ftype="safetensors"/>
                <param name="sha256" value="0000000000000000000000000000000000000000000000000000000000000000"/>
            </conditional>
            <assert_stderr>
                <has_text text="has SHA-256"/>
            </assert_stderr>
        </test>
        <test expect_num_outputs="1">
            <conditional name="install">
                <param name="what" value="pfam"/>
                <param name="hmms" value="two.hmm" ftype="hmm3"/>
            </conditional>
            <output name="out_file">
                <assert_contents>
                    <has_json_property_with_text property="model" text="cavscan/esm2-small"/>
                    <has_text text="pfam-a-unknown-"/>
                </assert_contents>
            </output>
        </test>
    </tests>
    <help><![CDATA[
Run this once with its defaults: search, index and discover need the weights of esm2_t12_35M, and no tool downloads anything.
The weights are fetched at a pinned revision, checked against a known SHA-256 and added to the ``huggingface`` data table.

The built-in dictionary has part of Pfam. *All of Pfam* completes it from a release, which takes about half a core-hour. Install that or another to offer it to all users; it is added to the
``cavscan_dictionaries`` table. Install the model that it was trained with too, unless that is the built-in one.

Swiss-Prot is checked against UniProt's MD5, indexed with esm2_t12_35M and added to the ``cavscan_indexes`` table, from
which **cavscan search** offers it.
    ]]></help>
    <expand macro="citations"/>
</tool>
